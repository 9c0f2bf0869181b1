// Headless Chromium, with pages that come straight from the disk.

import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { MODELS, web } from './checkout.js';

/** With fewer of these, WebGPU draws nothing and says nothing. */
const SOFTWARE_GPU = [
  '--enable-unsafe-webgpu',
  '--enable-features=Vulkan',
  '--use-vulkan=swiftshader',
  '--use-webgpu-adapter=swiftshader',
  '--use-angle=swiftshader',
];

const IMPORTS = {
  three: '/node_modules/three/build/three.module.js',
  'three/webgpu': '/node_modules/three/build/three.webgpu.js',
  'three/tsl': '/node_modules/three/build/three.tsl.js',
  'three/addons/': '/node_modules/three/examples/jsm/',
  'blendlane/three': '/dist/three/index.js',
};

export function launch() {
  const found = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, 'chromium'));
  const executablePath = process.env.CHROMIUM ?? found.find(existsSync);
  if (!executablePath) throw new Error('there is no `chromium` on the PATH; install it, or set CHROMIUM to a browser');
  return chromium.launch({ executablePath, args: [...SOFTWARE_GPU, '--disable-quic', '--disable-sync'] });
}

/**
 * A page, and the errors and warnings that it has logged so far.
 * @param {import('playwright-core').Browser} browser
 * @param {import('playwright-core').BrowserContextOptions} options
 */
export async function watchedPage(browser, options = {}) {
  const page = await browser.newPage(options);
  /** @type {string[]} */
  const complaints = [];
  page.on('pageerror', (error) => complaints.push(error.message));
  page.on('console', (message) => {
    // The software driver remarks on every reading of pixels.
    if (['error', 'warning'].includes(message.type()) && !message.text().includes('GPU stall')) complaints.push(message.text());
  });
  page.setDefaultTimeout(120_000);
  return { page, complaints };
}

/**
 * An empty page with no bundler, which can import the package's files and load `/models/NAME`.
 * @param {import('playwright-core').Browser} browser
 */
export async function emptyPage(browser) {
  const { page, complaints } = await watchedPage(browser);
  await page.route('**/*', (route) => {
    const { pathname, protocol } = new URL(route.request().url());
    if (protocol !== 'http:') return route.continue();
    if (pathname !== '/') return route.fulfill({ path: MODELS[pathname.replace('/models/', '')] ?? join(web, pathname) });
    const body = `<link rel="icon" href="data:,"><script type="importmap">${JSON.stringify({ imports: IMPORTS })}</script>`;
    return route.fulfill({ contentType: 'text/html', body });
  });
  await page.goto('http://localhost/');
  return { page, complaints };
}

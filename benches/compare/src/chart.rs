//! The headline races as a bar chart.

use crate::report::Report;

pub const PANELS: [&str; 6] = [
    "channels: scattered, 16384, weights per input, avx2",
    "channels: tracks, 16384, weights per input, avx2",
    "channels: layers, 16384, weights per input, avx2",
    "poses: 67 joints, 4 layers, plain",
    "poses: 67 joints, model matrices",
    "frames: 60 joints, 1000 on 200 clips, avx2",
];
const PANEL_WIDTH: usize = 480;
const LABEL_WIDTH: usize = 150;
const LONGEST_BAR: f64 = 200.0;
const LINE: usize = 18;

fn text(x: usize, y: usize, style: &str, words: &str) -> String {
    format!(
        "<text x=\"{x}\" y=\"{y}\" {style}>{}</text>\n",
        words.replace('&', "&amp;").replace('<', "&lt;")
    )
}

pub fn svg(report: &Report) -> String {
    let mut body = text(
        10,
        20,
        "",
        &format!("Shorter is faster; blendlane is blue. {}, {}.", report.cpu, report.backend),
    );
    let mut height = 0;
    for (column, titles) in PANELS.chunks(3).enumerate() {
        let (left, mut y) = (10 + column * PANEL_WIDTH, 50);
        for title in titles {
            let rows: Vec<_> = report
                .rows
                .iter()
                .filter(|row| row.race == *title && !row.contender.contains(" / "))
                .collect();
            let Some(unit) = rows.first().map(|row| row.unit) else { continue };
            let slowest = rows.iter().map(|row| row.nanoseconds).fold(0.0, f64::max);
            body += &text(left, y, "font-weight=\"bold\"", &format!("{title} (ns per {unit})"));
            for row in rows {
                y += LINE;
                let ours = ["Accumulator", "Animator", "Plan", "blendlane"]
                    .iter()
                    .any(|name| row.contender.starts_with(name));
                let (x, length) = (left + LABEL_WIDTH, LONGEST_BAR * row.nanoseconds / slowest);
                let colour = if ours { "#1f6feb" } else { "#9aa0a6" };
                body += &text(x - 6, y, "text-anchor=\"end\"", &row.contender);
                body += &format!(
                    "<rect x=\"{x}\" y=\"{}\" width=\"{length:.1}\" height=\"13\" fill=\"{colour}\"/>\n",
                    y - 11
                );
                body += &text(x + length as usize + 6, y, "", &format!("{:.2}", row.nanoseconds));
            }
            y += 2 * LINE;
        }
        height = height.max(y - LINE);
    }
    let width = 2 * PANEL_WIDTH;
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" font-family=\"sans-serif\" font-size=\"12\">\n\
         <rect width=\"{width}\" height=\"{height}\" fill=\"white\"/>\n{body}</svg>\n"
    )
}

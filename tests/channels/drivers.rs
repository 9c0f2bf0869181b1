//! Runs a scene in every way that the library offers, and insists on the same bits.

use blendlane::{Accumulator, Backend, Blender, Plan, Scratch, Weights};

use crate::common::Shifted;
use crate::common::kinds::{Tested, as_results, assert_same_bits};
use crate::common::rule::Term;
use crate::scene::{Batch, Scene, shared};

/// The scene's results, which every back end and driver gives.
pub fn blend_everywhere<K: Tested>(scene: &Scene<K>) -> Vec<K::Value> {
    let mut reference = accumulator(scene, Backend::Scalar);
    fill(&mut reference, scene, 0);
    let mut expected = scene.initial.clone();
    reference.combine_in_place(&mut expected).unwrap();

    for backend in Backend::available() {
        let trial = Trial { scene, backend, initial: &scene.initial, expected: &expected };
        trial.accumulate(&mut accumulator(scene, backend), "accumulator");
        trial.plans();
        trial.blender();
    }
    expected
}

/// The result of one channel. It is blended alone, and as each of enough channels to fill vectors.
pub fn blend_one<K: Tested>(
    initial: K::Value,
    terms: &[Term<K::Value>],
    threshold: f32,
) -> K::Value {
    let [alone, many] = [1, 47].map(|count| {
        let channels: Vec<u16> = (0..count as u16).collect();
        let batch = |&(mode, value, weight): &Term<K::Value>| {
            Batch::new(mode, &channels, &vec![value; count], &vec![weight; count], 0)
        };
        let batches = terms.iter().map(batch).collect();
        blend_everywhere(&Scene::<K> {
            initial: vec![initial; count],
            batches,
            threshold,
            offset: 0,
        })
    });
    assert_same_bits::<K>(&many, &[alone[0]; 47], "the same inputs on many channels");
    alone[0]
}

/// `items` in `order`, which must be a permutation.
pub fn permuted<T: Copy>(items: &[T], order: &[impl Into<u32> + Copy]) -> Vec<T> {
    let mut left: Vec<_> = items.iter().copied().map(Some).collect();
    assert_eq!(order.len(), items.len(), "not a permutation");
    order.iter().map(|&at| left[at.into() as usize].take().expect("not a permutation")).collect()
}

fn accumulator<K: Tested>(scene: &Scene<K>, backend: Backend) -> Accumulator<K> {
    let mut acc = Accumulator::new(scene.initial.len()).unwrap();
    acc.set_backend(backend).unwrap();
    acc.set_threshold(scene.threshold).unwrap();
    acc
}

/// `form` chooses among the forms that each batch's weights can take.
fn fill<K: Tested>(acc: &mut Accumulator<K>, scene: &Scene<K>, form: usize) {
    for batch in &scene.batches {
        let forms = batch.weight_forms();
        acc.add(batch.mode, &batch.channels, &batch.values, forms[form % forms.len()]).unwrap();
    }
}

struct Trial<'a, K: Tested> {
    scene: &'a Scene<K>,
    backend: Backend,
    /// The scene's initial values and results, in a packed plan's order if one is on trial.
    initial: &'a [K::Value],
    expected: &'a [K::Value],
}

impl<K: Tested> Trial<'_, K> {
    fn compare(&self, actual: &[K::Value], expected: &[K::Value], what: &str) {
        assert_same_bits::<K>(actual, expected, &format!("{what} on {}", self.backend));
    }

    /// `run` gets the initial values and a slice of rubbish to write, with more on either side.
    fn separate(&self, what: &str, run: impl FnOnce(&[K::Value], &mut [K::Value])) {
        let (initial, offset) = (self.initial, self.scene.offset);
        let rubbish = bytemuck::pod_read_unaligned(&[0x5a; 40][..size_of::<K::Value>()]);
        let mut fenced = vec![rubbish; offset + initial.len() + 16];
        let (before, rest) = fenced.split_at_mut(offset);
        let (out, after) = rest.split_at_mut(initial.len());
        run(&Shifted::new(initial, offset / 2), out);
        self.compare(out, self.expected, what);
        assert!(before.iter().chain(&*after).all(|&x| x == rubbish), "{what} wrote outside `out`");
    }

    fn in_place(&self, what: &str, run: impl FnOnce(&mut [K::Value])) {
        let mut in_out = Shifted::new(self.initial, self.scene.offset);
        run(&mut in_out);
        self.compare(&in_out, self.expected, &format!("{what}, in place"));
    }

    /// One accumulator serves frame after frame, so whatever one leaves behind shows in the next.
    fn accumulate(&self, acc: &mut Accumulator<K>, what: &str) {
        let scene = self.scene;
        fill(acc, scene, 0);
        self.separate(what, |initial, out| acc.combine(initial, out).unwrap());
        fill(acc, scene, 1);
        self.in_place(what, |in_out| acc.combine_in_place(in_out).unwrap());

        let count = scene.initial.len();
        let picked: Vec<u16> =
            (0..count).rev().step_by(2).chain(0..count.min(3)).map(|c| c as u16).collect();
        let expected: Vec<_> = picked.iter().map(|&c| self.expected[usize::from(c)]).collect();
        let mut out = vec![bytemuck::Zeroable::zeroed(); picked.len()];
        fill(acc, scene, 2);
        acc.combine_gather(&scene.initial, &picked, &mut out).unwrap();
        self.compare(&out, &expected, &format!("{what}, gathered"));

        let mut out = scene.initial.clone();
        acc.combine_in_place(&mut out).unwrap();
        self.compare(&out, &as_results::<K>(&scene.initial), &format!("{what}, with no inputs"));

        fill(acc, scene, 0);
        acc.clear();
        fill(acc, scene, 0);
        self.separate(&format!("{what}, cleared"), |i, out| acc.combine(i, out).unwrap());
    }

    fn plans(&self) {
        let mut plan = self.scene.plan();
        plan.set_backend(self.backend).unwrap();
        let (mut values, mut weights) = self.scene.columns();
        let batches: Vec<&[K::Value]> = self.scene.batches.iter().map(|b| &*b.values).collect();
        self.each_weight_form(&weights, "run_batches", |form, what| {
            self.separate(what, |i, out| plan.run_batches(&batches, form, i, out).unwrap());
            self.in_place(what, |out| plan.run_batches_in_place(&batches, form, out).unwrap());
        });

        // One scratch serves every plan, so whatever one leaves behind shows in the next.
        let scratch = &mut Scratch::default();
        self.run(&mut plan, scratch, &values, &weights, "plan");
        for what in ["reordered", "reordered twice"] {
            let order;
            (plan, order) = plan.reordered();
            assert_eq!(plan.backend(), self.backend);
            (values, weights) = (permuted(&values, &order), permuted(&weights, &order));
            self.run(&mut plan, scratch, &values, &weights, what);
        }

        let (mut plan, order) = plan.packed();
        assert_eq!(plan.backend(), self.backend);
        let [initial, expected] =
            &[self.initial, self.expected].map(|values| permuted(values, order.channels()));
        let (values, weights) =
            (permuted(&values, order.inputs()), permuted(&weights, order.inputs()));
        Trial { initial, expected, ..*self }.run(&mut plan, scratch, &values, &weights, "packed");
    }

    fn run(
        &self,
        plan: &mut Plan<K>,
        scratch: &mut Scratch<K>,
        values: &[K::Value],
        weights: &[f32],
        what: &str,
    ) {
        let values = Shifted::new(values, self.scene.offset / 3);
        // The shared calls run the same drivers, so they take turns with the others.
        let mut is_shared = self.scene.offset % 2 == 1;
        self.each_weight_form(weights, what, |form, what| {
            if is_shared {
                self.separate(what, |i, out| {
                    plan.run_shared(scratch, &values, form, i, out).unwrap()
                });
                self.in_place(what, |out| {
                    plan.run_shared_in_place(scratch, &values, form, out).unwrap()
                });
            } else {
                self.separate(what, |initial, out| plan.run(&values, form, initial, out).unwrap());
                self.in_place(what, |in_out| plan.run_in_place(&values, form, in_out).unwrap());
            }
            is_shared = !is_shared;
        });
    }

    fn each_weight_form(&self, weights: &[f32], what: &str, mut run: impl FnMut(Weights, &str)) {
        let per_input = Shifted::new(weights, self.scene.offset);
        run(Weights::PerInput(&per_input), &format!("{what}, weights per input"));
        let per_batch: Option<Vec<f32>> =
            self.scene.batches.iter().map(|batch| shared(&batch.weights)).collect();
        if let Some(per_batch) = per_batch {
            run(Weights::PerBatch(&per_batch), &format!("{what}, weights per batch"));
        }
        if let Some(weight) = shared(weights) {
            run(Weights::Uniform(weight), &format!("{what}, one weight"));
        }
    }

    fn blender(&self) {
        let mut blender = Blender::<K>::new();
        blender.set_backend(self.backend).unwrap();
        blender.set_threshold(self.scene.threshold).unwrap();
        let handles = blender.allocate_many(&self.scene.initial).unwrap();
        for (form, batch) in self.scene.batches.iter().enumerate() {
            let channels: Vec<_> =
                batch.channels.iter().map(|&c| handles[usize::from(c)]).collect();
            let forms = batch.weight_forms();
            blender
                .add_track(batch.mode, &channels, &batch.values, forms[form % forms.len()])
                .unwrap();
        }
        self.separate("blender", |_, out| blender.evaluate(out).unwrap());
        blender.compact();
        self.separate("compacted blender", |_, out| blender.evaluate(out).unwrap());
    }
}

//! `Accumulator` and `Plan` for `f32`. Values are in slot 0, weights in 1, and channels in 2. Slot 3
//! has the initial values, and then the results.

use blendlane::{Accumulator, Mode, Plan, Weights};

use crate::calls::{Outcome, Slot, address, answer, handle};

fn mode(id: u32) -> Outcome<Mode> {
    let modes = [Mode::Absolute, Mode::Relative, Mode::Additive, Mode::Override];
    Ok(*modes.get(id as usize).ok_or("there is no such mode")?)
}

fn weights(form: u32, slot: &Slot) -> Weights<'_> {
    match (form, slot.items()) {
        (0, &[weight]) => Weights::Uniform(weight),
        (1, each) => Weights::PerBatch(each),
        (_, each) => Weights::PerInput(each),
    }
}

fn in_place(slot: &mut Slot) -> Outcome<&mut [f32]> {
    slot.room(slot.items::<f32>().len())
}

#[unsafe(no_mangle)]
extern "C" fn accumulator_new(channels: usize, threshold: f32) -> usize {
    answer(|_| {
        let mut accumulator = Accumulator::<f32>::new(channels)?;
        accumulator.set_threshold(threshold)?;
        Ok(handle(accumulator))
    })
}

#[unsafe(no_mangle)]
extern "C" fn accumulator_free(_: Box<Accumulator<f32>>) {}

#[unsafe(no_mangle)]
extern "C" fn accumulator_add(accumulator: &mut Accumulator<f32>, id: u32, form: u32) -> usize {
    answer(|[values, given, channels, _]| {
        accumulator.add(mode(id)?, channels.items(), values.items(), weights(form, given))?;
        Ok(0)
    })
}

#[unsafe(no_mangle)]
extern "C" fn accumulator_combine(accumulator: &mut Accumulator<f32>) -> usize {
    answer(|[.., in_out]| {
        let in_out = in_place(in_out)?;
        accumulator.combine_in_place(in_out)?;
        Ok(address(in_out))
    })
}

#[unsafe(no_mangle)]
extern "C" fn accumulator_clear(accumulator: &mut Accumulator<f32>) {
    accumulator.clear();
}

/// Slot 0 has each batch's mode and length, and slot 2 their channels end to end.
#[unsafe(no_mangle)]
extern "C" fn plan_new(channel_count: usize, threshold: f32) -> usize {
    answer(|[shapes, _, channels, _]| {
        let (mut channels, mut batches) = (channels.items::<u16>(), Vec::new());
        for &[id, len] in shapes.items::<[u32; 2]>() {
            let own = channels.split_off(..len as usize).ok_or("a batch has too few channels")?;
            batches.push((mode(id)?, own));
        }
        let mut plan = Plan::<f32>::new(channel_count, &batches)?;
        plan.set_threshold(threshold)?;
        Ok(handle(plan))
    })
}

/// Leaves the order of the new plan's inputs in slot 0, and of its channels in slot 2.
#[unsafe(no_mangle)]
extern "C" fn plan_packed(plan: &Plan<f32>) -> usize {
    answer(|[inputs, _, channels, _]| {
        let (packed, order) = plan.packed();
        inputs.reply(order.inputs())?;
        channels.reply(order.channels())?;
        Ok(handle(packed))
    })
}

#[unsafe(no_mangle)]
extern "C" fn plan_free(_: Box<Plan<f32>>) {}

#[unsafe(no_mangle)]
extern "C" fn plan_run(plan: &mut Plan<f32>, form: u32) -> usize {
    answer(|[values, given, _, in_out]| {
        let in_out = in_place(in_out)?;
        plan.run_in_place(values.items(), weights(form, given), in_out)?;
        Ok(address(in_out))
    })
}

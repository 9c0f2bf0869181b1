//! What a C program cannot provoke. The rest is tested from C, in `tests/c`.

use std::ffi::CStr;

use crate::args::Args;
use crate::export::run;
use crate::status::{MESSAGE_BYTES, Status, blendlane_last_error};

fn last_error() -> String {
    // SAFETY: the message ends in NUL, and lasts until this thread's next failure.
    unsafe { CStr::from_ptr(blendlane_last_error()) }.to_str().unwrap().into()
}

#[test]
fn a_panic_becomes_a_status() {
    assert_eq!(run(|| panic!("fixed text")), Status::INTERNAL);
    assert_eq!(last_error(), "a bug in blendlane: fixed text");
    let joint = std::hint::black_box(7);
    assert_eq!(run(|| panic!("joint {joint}")), Status::INTERNAL);
    assert_eq!(last_error(), "a bug in blendlane: joint 7");
}

#[test]
#[should_panic = "too late"]
fn an_output_cannot_follow_an_input_that_it_was_not_compared_with() {
    let mut values = [0; 7];
    // SAFETY: each pointer is to one of `values`.
    let args = unsafe { Args::new() };
    values.iter().for_each(|value| assert!(args.read("input", value, 1).is_ok()));
    let _ = args.write("out".into(), &raw mut values[6], 1);
}

#[test]
fn a_long_message_is_cut_between_characters() {
    Status::BAD_VALUE.because("é".repeat(MESSAGE_BYTES));
    assert_eq!(last_error(), "é".repeat(MESSAGE_BYTES / 2 - 1));
}

#[test]
fn each_thread_has_its_own_message() {
    Status::BAD_VALUE.because("here");
    assert_eq!(std::thread::spawn(last_error).join().unwrap(), "");
    assert_eq!(last_error(), "here");
}

//! Any file: it is refused at one of its lines, or it survives being written and read again.
//! So do any bytes that are recorded.
#![no_main]

use unconventional_thinking::transcript::{Event, Transcript};

fn survives(transcript: &Transcript) {
    let again = Transcript::parse(transcript.to_string().as_bytes());
    assert_eq!(&again.unwrap(), transcript);
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let lines = || input.split(|&byte| byte == b'\n');
    match Transcript::parse(input) {
        Ok(transcript) => survives(&transcript),
        Err(error) => assert!((1..=lines().count()).contains(&error.line), "{error}"),
    }
    let mut recording = Transcript::default();
    lines().for_each(|line| recording.push(Event::Received(line.to_vec())));
    survives(&recording);
});

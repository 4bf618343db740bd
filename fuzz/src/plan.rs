//! The head of an input is a plan to check. Its files are the source beside it.

#![no_main]

use fastrand::Rng;
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use serde_json::value::RawValue;
use serde_json::{Value as Json, json};
use tfgate_fuzz::{report, unpack};

const POLICY: &[u8] = include_bytes!("../everything.policy.hcl");

fuzz_target!(|input: &[u8]| {
    let (plan, mut files) = unpack(input);
    files.extend([("plan.json".into(), plan), ("all.policy.hcl".into(), POLICY)]);
    if report(&files, &["check", "plan.json"]).status < 2 && plan.starts_with(b"{") {
        let text = String::from_utf8_lossy(plan);
        let first = serde_json::Deserializer::from_str(&text).into_iter::<&RawValue>().next();
        assert!(matches!(first, Some(Ok(_))), "a report was made of what is not JSON");
    }
});

// Most changes to bytes only break the JSON, so most of ours are made to its values.
fuzz_mutator!(|input: &mut [u8], size: usize, room: usize, seed: u32| {
    let (mut random, plan) = (Rng::with_seed(seed.into()), unpack(&input[..size]).0);
    let Some(mut document) = serde_json::from_slice(plan).ok().filter(|_| random.u8(..5) > 0) else {
        return fuzzer_mutate(input, size, room);
    };
    alter(&mut document, &mut random);
    let altered = [document.to_string().as_bytes(), &input[plan.len()..size]].concat();
    let size = altered.len().min(room);
    input[..size].copy_from_slice(&altered[..size]);
    size
});

fn alter(document: &mut Json, random: &mut Rng) {
    let mut all = Vec::new();
    pointers(document, String::new(), &mut all);
    let [here, there] = [(); 2].map(|()| &all[random.usize(..all.len())]);
    let other = document.pointer(there).cloned().unwrap_or_default();
    let Some(value) = document.pointer_mut(here) else { return };
    match (random.u8(..6), value) {
        (0, value) => *value = other,
        (1, value) => *value = json!([null, true, false, -1, 1e300, "", [], {}, [null]])[random.usize(..9)].take(),
        (2, Json::Array(items)) => items.extend(items.first().cloned()),
        (3, Json::Array(items)) => drop(items.pop()),
        (2 | 3, Json::Object(members)) => members.retain(|_, _| random.u8(..4) > 0),
        (4, Json::Object(members)) => drop(members.insert(mutated(there.rsplit('/').next().unwrap_or("")), other)),
        (_, Json::Object(members)) => drop(members.insert(there.rsplit('/').next().unwrap_or("").into(), other)),
        (_, Json::Array(items)) => items.push(other),
        (_, Json::String(text)) => *text = mutated(text),
        (_, value) => *value = json!([value]),
    }
}

fn pointers(value: &Json, pointer: String, all: &mut Vec<String>) {
    match value {
        Json::Array(items) => (0..).zip(items).for_each(|(at, item)| pointers(item, format!("{pointer}/{at}"), all)),
        Json::Object(members) => members.iter().for_each(|(key, item)| pointers(item, format!("{pointer}/{key}"), all)),
        _ => {}
    }
    all.push(pointer);
}

fn mutated(text: &str) -> String {
    let room = text.len() + 32;
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize(room, 0);
    let size = fuzzer_mutate(&mut bytes, text.len(), room);
    String::from_utf8_lossy(&bytes[..size]).into()
}

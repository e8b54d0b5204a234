//! The selector through its public interface.

use std::sync::LazyLock;

use proptest::prelude::*;
use votary_selection::{Matrix, Measure, Probe, Selector, Setting, Timing};

/// The first attribute's sign tells which of two algorithms solves an instance.
fn halves(count: usize) -> (Matrix<f64>, Matrix<f64>) {
    let sign = |row: usize| if row.is_multiple_of(2) { 1.0 } else { -1.0 };
    let attributes =
        (0..count).flat_map(|row| [sign(row) * (1 + row) as f64, (row / 2 % 5) as f64]);
    let scores =
        (0..count).flat_map(|row| if sign(row) > 0.0 { [0.1, 10.0] } else { [10.0, 0.002] });
    (Matrix::new(count, 2, attributes.collect()), Matrix::new(count, 2, scores.collect()))
}

fn fitted(count: usize) -> Selector {
    let (attributes, scores) = halves(count);
    let timing = Timing { measuring: &vec![0.05; count], unaided: &vec![0.2; count] };
    let families: &Vec<_> = &(0..7).cycle().take(count).collect();
    let setting = Setting { families, fallback: 0, fixed_schedule_pays: true, has_default: false };
    let selector = Selector::fit(&attributes, &scores, 0, Some(timing), 0).unwrap();
    selector.with_trust(&attributes, (&scores, Measure::Time), setting, 0).unwrap()
}

static STORED: LazyLock<Vec<u8>> = LazyLock::new(|| fitted(8).to_bytes().unwrap());

/// Version 2 is the same without compression, so that damage reaches every field.
static PLAIN: LazyLock<Vec<u8>> =
    LazyLock::new(|| [vec![2], zstd::decode_all(&STORED[1..]).unwrap()].concat());

#[test]
fn every_member_learns_the_rule() {
    let selector = fitted(60);
    for (value, winner) in [(20.5, 0), (-20.5, 1)] {
        let vote = selector.vote(&[value, 2.0]).unwrap();
        assert_eq!(vote.pick, winner);
        assert!(vote.member_picks.iter().all(|&pick| pick == winner));
    }
}

#[test]
fn the_presolver_takes_the_shortest_step_that_solves_the_easy_instances() {
    let steps: Vec<_> = fitted(60).presolve().iter().map(|x| (x.algorithm, x.time)).collect();
    assert_eq!(steps, [(1, 0.0025)]);
}

#[test]
fn the_probe_finds_the_signal() {
    let (attributes, scores) = halves(60);
    let probe = Probe::run(&attributes, &scores, Measure::Time, 0).unwrap();
    assert!(probe.signal > 5.0 && probe.importances[0] > 0.9);
    assert!(probe.picks.iter().enumerate().filter(|&(row, &pick)| pick != row % 2).count() <= 3);
}

#[test]
fn tables_that_do_not_fit_are_refused() {
    let ((attributes, scores), (fewer, _)) = (halves(6), halves(5));
    assert!(Selector::fit(&fewer, &scores, 0, None, 0).is_err());
    assert!(Selector::fit(&attributes, &scores, 2, None, 0).is_err());
    assert!(Selector::fit(&attributes, &Matrix::new(6, 1, vec![f64::NAN; 6]), 0, None, 0).is_err());
    assert!(fitted(6).vote(&[1.0]).is_err());
}

#[test]
fn bytes_give_back_the_same_selector() {
    for bytes in [&STORED, &PLAIN] {
        assert_eq!(Selector::from_bytes(bytes).unwrap().to_bytes().unwrap(), *STORED);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: prop::test_runner::RngSeed::Fixed(0),
        ..ProptestConfig::default()
    })]

    #[test]
    fn bytes_cut_short_are_refused(end in 0..STORED.len()) {
        prop_assert!(Selector::from_bytes(&STORED[..end]).is_err());
    }

    #[test]
    fn damaged_bytes_are_refused_or_give_valid_answers(
        // The counts and the scale come first and the schedule last, with trees in between.
        place in prop_oneof![0..300usize, 0..PLAIN.len(), PLAIN.len() - 700..PLAIN.len()],
        byte in prop_oneof![Just(0u8), Just(0x7f), Just(0xff), any::<u8>()],
        row in any::<[f64; 2]>(),
    ) {
        let mut bytes = PLAIN.clone();
        bytes[place] = byte;
        if let Ok(selector) = Selector::from_bytes(&bytes) {
            prop_assert!(selector.vote(&row).unwrap().pick < 2);
            prop_assert!(selector.remoteness(&row).is_ok());
            for slice in selector.schedule(&row, None).unwrap() {
                prop_assert!(slice.algorithm < 2 && slice.time > 0.0 && slice.time <= 1.0);
            }
        }
    }
}

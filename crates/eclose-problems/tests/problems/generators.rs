use crate::{all_values, make};

fn values(spec: &str) -> Vec<f64> {
    all_values(&make(&spec.parse().unwrap()).unwrap())
}

#[test]
fn a_stated_optimum_is_the_best_of_all_points() {
    let seeded =
        ["trap:k=4,bits=12,shuffle=true", "nk:bits=12,k=3", "nk:bits=5,k=0", "maxsat:bits=12"];
    let seeded =
        seeded.into_iter().flat_map(|spec| (1..4).map(move |seed| format!("{spec},seed={seed}")));
    for spec in
        seeded.chain(["onemax:bits=9", "leading-ones:bits=9", "hiff:bits=8"].map(String::from))
    {
        let problem = make(&spec.parse().unwrap()).unwrap();
        assert_eq!(all_values(&problem).into_iter().reduce(f64::max), problem.optimum(), "{spec}");
    }
}

#[test]
fn small_cases_match_their_definitions() {
    assert_eq!(values("trap:k=3,bits=3"), [2.0, 1.0, 1.0, 0.0, 1.0, 0.0, 0.0, 3.0]);
    assert_eq!(values("leading-ones:bits=3"), [0.0, 1.0, 0.0, 2.0, 0.0, 1.0, 0.0, 3.0]);
    assert_eq!(values("hiff:bits=4")[..8], [12.0, 6.0, 6.0, 8.0, 6.0, 4.0, 4.0, 6.0]);
}

#[test]
fn a_spin_glass_has_two_couplings_for_each_spin_and_no_field() {
    let energies = values("ising:bits=9");
    assert!(energies.iter().eq(energies.iter().rev()));
    assert_eq!(energies.iter().map(|energy| energy * energy).sum::<f64>(), 18.0 * 512.0);
}

#[test]
fn the_seed_chooses_the_instance() {
    for spec in [
        "trap:bits=9,shuffle=true",
        "nk:bits=9",
        "nk:bits=9,adjacent=false",
        "ising:bits=9",
        "maxsat:bits=9",
    ] {
        let [first, again, other] = [1, 1, 2].map(|seed| values(&format!("{spec},seed={seed}")));
        assert!(first == again && first != other, "{spec}");
    }
}

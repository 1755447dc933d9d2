//! The weights and learning rates of CMA-ES.

/// What follows from the dimension and the population. The symbols are those of Hansen's tutorial.
/// `c_1`, `c_mu` and `c_c` are from Akimoto and Hansen (2020), "Diagonal acceleration for
/// covariance matrix adaptation evolution strategies", which serve full and diagonal matrices.
#[derive(Debug, Clone)]
pub(super) struct Rates {
    /// One for each rank. The positive ones sum to 1.
    pub(super) weights: Vec<f64>,
    /// μ_eff for the paths. Mirror images that are both selected cancel, so under random selection
    /// the mean moves less than μ_eff says, which would shrink σ for no reason.
    pub(super) mu_mirrored: f64,
    pub(super) c_sigma: f64,
    pub(super) d_sigma: f64,
    pub(super) c_c: f64,
    pub(super) c_1: f64,
    pub(super) c_mu: f64,
    /// The expected length of a standard normal vector.
    pub(super) chi: f64,
}

impl Rates {
    pub(super) fn new(dimension: usize, population: usize, diagonal: bool) -> Self {
        let (n, lambda) = (dimension.max(1) as f64, population as f64);
        let mut weights: Vec<f64> =
            (1..=population).map(|rank| libm::log((lambda + 1.0) / 2.0 / rank as f64)).collect();
        let (good, bad) = weights.split_at_mut(population / 2);
        let (mu_eff, mu_eff_bad) = (effective_number(good), effective_number(bad));

        let freedom = if diagonal { 1.0 } else { (n + 1.0) / 2.0 };
        let c_1 = 1.0 / (2.0 * (freedom + 1.0) * libm::pow(n + 1.0, 0.75) + mu_eff / 2.0);
        let mu_prime = mu_eff + 1.0 / mu_eff - 2.0 + lambda / (2.0 * (lambda + 5.0));
        let c_mu = (mu_prime * c_1).min(1.0 - c_1);
        // (50) to (52): the last bound keeps the matrix positive definite. A diagonal is updated
        // by factors, and needs none.
        let definite = if diagonal { f64::INFINITY } else { (1.0 - c_1 - c_mu) / (n * c_mu) };
        let bad_total =
            (1.0 + c_1 / c_mu).min(1.0 + 2.0 * mu_eff_bad / (mu_eff + 2.0)).min(definite);
        rescale(good, 1.0);
        rescale(bad, -bad_total);

        // The chance that two points are mirror images. Of an odd number, one has none.
        let paired = (population / 2 * 2) as f64 / (lambda * (lambda - 1.0));
        let c_sigma = (mu_eff + 2.0) / (n + mu_eff + 3.0);
        Self {
            weights,
            mu_mirrored: 1.0 / (1.0 / mu_eff - (1.0 - 1.0 / mu_eff) * paired),
            c_sigma,
            d_sigma: 1.0 + c_sigma + 2.0 * (((mu_eff - 1.0) / (n + 1.0)).sqrt() - 1.0).max(0.0),
            c_c: (mu_eff * c_1).sqrt() / 2.0,
            c_1,
            c_mu,
            chi: n.sqrt() * (1.0 - 1.0 / (4.0 * n) + 1.0 / (21.0 * n * n)),
        }
    }
}

fn effective_number(weights: &[f64]) -> f64 {
    let sum: f64 = weights.iter().sum();
    sum * sum / weights.iter().map(|weight| weight * weight).sum::<f64>()
}

fn rescale(weights: &mut [f64], total: f64) {
    let scale = total / weights.iter().sum::<f64>();
    weights.iter_mut().for_each(|weight| *weight *= scale);
}

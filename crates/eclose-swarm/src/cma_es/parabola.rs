//! A parabola fitted to noisy pairs by least squares, one pair at a time.

/// The sums from which the fit follows.
#[derive(Clone, Default)]
pub(super) struct ParabolaFit {
    /// The first place, from which all are measured so that no digits cancel.
    origin: Option<f64>,
    /// The sums of x⁰ to x⁴.
    powers: [f64; 5],
    /// The sums of y times x⁰ to x².
    products: [f64; 3],
}

impl ParabolaFit {
    pub(super) fn add(&mut self, x: f64, y: f64) {
        let x = x - *self.origin.get_or_insert(x);
        let powers = [1.0, x, x * x, x * x * x, x * x * x * x];
        self.powers.iter_mut().zip(powers).for_each(|(sum, power)| *sum += power);
        self.products.iter_mut().zip(powers).for_each(|(sum, power)| *sum += y * power);
    }

    /// Multiplies the weight of all pairs so far.
    pub(super) fn discount(&mut self, factor: f64) {
        self.powers.iter_mut().chain(&mut self.products).for_each(|sum| *sum *= factor);
    }

    /// The place of the lowest point, and the standard errors by which the parabola bends
    /// upwards, if it does. `variance` is that of the noise in y.
    pub(super) fn minimum(&self, variance: f64) -> Option<(f64, f64)> {
        let ([count, x, x2, x3, x4], [y, xy, x2y]) = (self.powers, self.products);
        // The normal equations of the slope and the curvature, with the constant eliminated.
        let (xx, xq, qq) = (x2 - x * x / count, x3 - x * x2 / count, x4 - x2 * x2 / count);
        let (xy, qy) = (xy - x * y / count, x2y - x2 * y / count);
        let information = qq - xq * xq / xx;
        let curvature = (qy - xq * xy / xx) / information;
        let slope = (xy - xq * curvature) / xx;
        let significance = curvature * (information / variance).sqrt();
        let place = self.origin? - slope / (2.0 * curvature);
        (significance > 0.0 && place.is_finite()).then_some((place, significance))
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn lopsided_places_give_the_true_minimum_and_a_ridge_gives_none() {
        let fit = |sign: f64| {
            let mut fit = ParabolaFit::default();
            for x in [1.0, 0.99, 0.98, 0.9, 0.5] {
                fit.add(x, 7.0 + sign * (x - 0.8) * (x - 0.8));
            }
            fit.minimum(1.0)
        };
        assert_abs_diff_eq!(fit(3.0).unwrap().0, 0.8, epsilon = 1e-9);
        assert_eq!(fit(-3.0), None);
    }
}

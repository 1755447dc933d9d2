//! Carries out a training set's decision on a model's probabilities.

use crate::model::Outcomes;
use crate::{Decision, Error, Model, TrainingSet};

impl Model {
    /// For each class, what its probability is multiplied by before the largest is chosen. It is
    /// `None` where the likeliest is wanted.
    pub(crate) fn class_multipliers(&self, data: &TrainingSet) -> Result<Option<Vec<f64>>, Error> {
        let positive = data.positive() as usize;
        let favouring_positive = |factor: f64| {
            Some((0..2).map(|class| if class == positive { factor } else { 1.0 }).collect())
        };
        Ok(match data.decision() {
            _ if data.class_count() < 2 => None,
            Decision::Likeliest if data.is_balanced() => {
                Some(data.class_totals().iter().map(|total| 1.0 / total).collect())
            }
            Decision::Likeliest => None,
            Decision::Cost(ratio) => favouring_positive(ratio),
            Decision::Recall(_) | Decision::Share(_) => {
                let threshold = self.threshold_for_wanted_rows(data)?.clamp(1e-12, 1.0 - 1e-12);
                favouring_positive((1.0 - threshold) / threshold)
            }
        })
    }

    /// A probability between that of the last row to be flagged and that of the next.
    fn threshold_for_wanted_rows(&self, data: &TrainingSet) -> Result<f64, Error> {
        let (positive, mut rows) = (data.positive(), Vec::new());
        let is_recall = matches!(data.decision(), Decision::Recall(_));
        self.judge_rows(data, 0..data.rows(), |row, verdict| {
            let counts = !is_recall || data.classes()[row] == positive;
            rows.push((
                verdict.probabilities[positive as usize],
                if counts { data.row_weight(row) } else { 0.0 },
            ));
        })?;
        rows.sort_by(|one, other| other.0.total_cmp(&one.0));
        let (Decision::Recall(share) | Decision::Share(share)) = data.decision() else {
            return Ok(0.5);
        };
        let total: f64 = rows.iter().map(|row| row.1).sum();
        let (mut lacking, mut last) = (share * total, None);
        for tied in rows.chunk_by(|one, other| one.0 == other.0) {
            let weight: f64 = tied.iter().map(|row| row.1).sum();
            let is_enough = lacking <= if is_recall { 1e-9 * total } else { weight / 2.0 };
            if let Some(last) = last.filter(|_| is_enough) {
                return Ok(tied[0].0.midpoint(last));
            }
            (lacking, last) = (lacking - weight, Some(tied[0].0));
        }
        Ok(last.unwrap_or(1.0) / 2.0)
    }

    /// Sets a scorecard's cutoffs.
    pub(crate) fn cut_off(&mut self, data: &TrainingSet) -> Result<(), Error> {
        let multipliers = self.class_multipliers(data)?;
        let (Some(multipliers), Outcomes::Points(card)) = (multipliers, &mut self.outcomes) else {
            return Ok(());
        };
        let Some(odds) = &mut card.odds else { return Ok(()) };
        let has_whole_totals = card.lines.iter().all(|line| line.slope.is_none());
        let least = multipliers.iter().copied().fold(f64::INFINITY, f64::min);
        for (cutoff, &class) in odds.cutoffs.iter_mut().zip(&odds.classes) {
            let rival =
                if odds.classes.len() == 1 { multipliers[1 - class as usize] } else { least };
            let exact = odds.doubling * libm::log2(rival / multipliers[class as usize]);
            // Adding zero turns -0 into 0.
            *cutoff = 0.0
                + if has_whole_totals && odds.classes.len() == 1 {
                    (exact - 1e-9).ceil()
                } else {
                    (exact * 100.0).floor() / 100.0
                };
        }
        Ok(())
    }
}

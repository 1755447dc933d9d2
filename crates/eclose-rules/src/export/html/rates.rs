//! How the rows of each rule differ from all the rows.

use crate::{Model, Validation};

/// A class's share of a rule's rows, or their mean amount, beside that of all the rows.
#[derive(Clone, Copy)]
pub(super) struct Rate {
    pub(super) class: Option<u32>,
    pub(super) own: f64,
    pub(super) base: Option<f64>,
}

pub(super) struct Rates {
    /// The class that every rate is for. With more than two, each rule shows its own.
    pub(super) class: Option<u32>,
    /// For each rule, and then the default rule or all the rows.
    pub(super) of_rules: Vec<Option<Rate>>,
    /// The number of rows.
    pub(super) rows: Option<f64>,
}

impl Rates {
    pub(super) fn new(model: &Model, validation: Option<&Validation>) -> Self {
        let bases: Vec<_> =
            (0..model.classes.len() as u32).map(|class| base(model, Some(class))).collect();
        let class = (bases.len() == 2).then(|| {
            let named = validation.and_then(|validation| validation.ranking.as_ref());
            let named = named.map(|ranking| u32::from(ranking.positive == model.classes[1]));
            let counted =
                model.scorecard().and_then(|card| card.odds.as_ref()).map(|odds| odds.classes[0]);
            named.or(counted).unwrap_or(u32::from(bases[1] < bases[0]))
        });
        let mean = base(model, None);
        let rate = |position: usize| {
            let class = class.or_else(|| favoured(model, position));
            let base = class.map_or(mean, |class| bases[class as usize]);
            Some(Rate { class, own: figure(model, position, class)?, base })
        };
        let rows = parts(model).map(|position| model.evidence[position].cover).sum();
        Self { class, of_rules: (0..=model.rule_count()).map(rate).collect(), rows }
    }
}

/// The positions whose rows, together, are all the rows.
fn parts(model: &Model) -> impl Iterator<Item = usize> + Clone {
    (if model.scorecard().is_some() { model.rule_count() } else { 0 })..=model.rule_count()
}

fn base(model: &Model, class: Option<u32>) -> Option<f64> {
    let (mut sum, mut rows) = (0.0, 0.0);
    for position in parts(model) {
        let cover = model.evidence[position].cover?;
        sum += if cover > 0.0 { cover * figure(model, position, class)? } else { 0.0 };
        rows += cover;
    }
    (rows > 0.0).then(|| sum / rows)
}

fn figure(model: &Model, position: usize, class: Option<u32>) -> Option<f64> {
    let (evidence, label) = (&model.evidence[position], model.class_at(position));
    let Some(class) = class else { return evidence.mean.or(model.amount_at(position)) };
    let as_the_rest = || Some(1.0 - evidence.share(1u32.checked_sub(class)?, label)?);
    evidence.share(class, label).or_else(|| as_the_rest().filter(|_| model.classes.len() == 2))
}

/// The class that a rule predicts, or gives most points to.
fn favoured(model: &Model, position: usize) -> Option<u32> {
    let Some(card) = model.scorecard() else { return model.class_at(position) };
    let points = card.odds.as_ref()?.classes.iter().zip(&card.lines.get(position)?.points);
    points.max_by(|one, other| one.1.total_cmp(other.1)).map(|(&class, _)| class)
}

//! Last changes to the best list: rules that chance explains go, and the rest are put in an order
//! that reads well.

use super::Problem;
use super::cost::{Costs, Term};
use super::list::List;
use super::stakes::Stakes;

/// Deletes each rule that tells less about the classes than its description costs.
///
/// Where the classes are evenly mixed, the errors that chance saves grow with the root of the rows,
/// and outrun any price. The information that chance gives does not grow.
pub(super) fn delete_chance_rules(problem: &Problem, list: &mut List<'_>) {
    let costs = &problem.costs;
    delete_unless_paying(costs, list, Costs::description);
    // If the whole list may be chance, the bar is higher for each rule.
    let prices = list.entries[..list.rules()]
        .iter()
        .map(|entry| costs.full_description(&entry.clause.terms));
    if information(costs, list) <= prices.sum() {
        delete_unless_paying(costs, list, Costs::full_description);
    }
}

fn information(costs: &Costs, list: &List<'_>) -> f64 {
    (0..=list.rules())
        .map(|position| costs.information(list.tally(position), list.class(position)))
        .sum()
}

fn delete_unless_paying(costs: &Costs, list: &mut List<'_>, price: fn(&Costs, &[Term]) -> f64) {
    loop {
        let rules = list.rules();
        for position in (0..rules).rev() {
            let before = information(costs, list);
            let entry = list.remove(position);
            if before - information(costs, list) > price(costs, &entry.clause.terms) {
                list.restore(position, entry);
            }
        }
        list.choose_default();
        if list.rules() == rules {
            break;
        }
    }
}

/// Brings rules of one class together, and the larger of them first, where that costs next to nothing.
pub(super) fn order_rules(problem: &Problem, list: &mut List<'_>) {
    let trifle = problem.costs.nat;
    for mut position in 1..list.rules() {
        let class = list.class(position);
        if let Some(kin) = (0..position).rfind(|&earlier| list.class(earlier) == class)
            && (kin + 1 == position || try_move(list, position, kin + 1, 1e-6 * trifle))
        {
            position = kin + 1;
        }
        while position > 0
            && list.class(position - 1) == class
            && list.tally(position - 1).total < list.tally(position).total
            && try_move(list, position, position - 1, trifle)
        {
            position -= 1;
        }
    }
}

/// Moves a rule, unless the cost would rise by more than `allowance`.
fn try_move(list: &mut List<'_>, from: usize, to: usize, allowance: f64) -> bool {
    let limit = list.cost + allowance;
    list.shift(from, to);
    let is_allowed = list.cost <= limit;
    if !is_allowed {
        list.shift(to, from);
    }
    is_allowed
}

/// Names the columns in one order in every rule: first those that prevent the most errors.
pub(super) fn order_terms(problem: &Problem, list: &mut List<'_>) {
    let mut prevented = vec![0.0; problem.features.len()];
    for position in 0..list.rules() {
        list.find_reach(position);
        let entry = &list.entries[position];
        let (class, terms) = (entry.clause.class, &entry.clause.terms);
        let stakes = Stakes { class, right: &list.right, gains: [0.0; 2], losses: [0.0, 1.0] };
        for (index, term) in terms.iter().enumerate() {
            let mut kept_out = problem.cover(&[&terms[..index], &terms[index + 1..]].concat());
            kept_out.keep(&list.reach);
            kept_out.remove(&entry.cover);
            prevented[term.feature] -= stakes.net(&problem.layout, &kept_out);
        }
    }
    for entry in &mut list.entries {
        entry.clause.terms.sort_by(|one, other| {
            let by_errors = prevented[other.feature].total_cmp(&prevented[one.feature]);
            by_errors.then(one.feature.cmp(&other.feature))
        });
    }
}

//! Who won and how surely, in words.

use eclose_plot::rounded;
use eclose_table::counted;

use super::analysis::{Analysis, Outcome};
use super::contest::{Contest, Duel};
use crate::statistics::ALPHA;

/// The rivals that a sentence names before it only counts them.
const MOST_NAMED: usize = 3;
/// With fewer runs, the rank-sum test is never significant.
const FEWEST_RUNS: u32 = 3;

/// The headline, and the sentences that back it.
pub(super) fn verdict(analysis: &Analysis<'_>) -> (String, Vec<String>) {
    let (plan, (headline, mut evidence)) = (analysis.plan, findings(analysis));
    if plan.runs < FEWEST_RUNS && !plan.is_on_rules() && !evidence.is_empty() {
        let runs = counted(plan.runs as usize, "run");
        evidence.push(format!("With {runs} each, no test on one problem can show a difference."));
    }
    (headline, evidence)
}

fn findings(analysis: &Analysis<'_>) -> (String, Vec<String>) {
    let [problem, algorithm] = analysis.plan.nouns();
    let contested: Vec<&Outcome<'_>> =
        analysis.problems.iter().filter(|outcome| outcome.is_contested()).collect();
    if analysis.plan.algorithms.len() == 1 {
        return (
            format!("{} is the only {algorithm}, so there is no contest.", analysis.label(0)),
            Vec::new(),
        );
    }
    let Some((ranks, overall)) = &analysis.overall else {
        let Some(only) = contested.first() else {
            return (
                format!("No result yet: no {problem} has runs of every {algorithm}."),
                Vec::new(),
            );
        };
        let headline = match only.contest.winner {
            Some(winner) => format!("{} won on {}.", analysis.label(winner), only.problem.label),
            None => format!("No clear winner on {}.", only.problem.label),
        };
        return (headline, vec![lead(analysis, &only.contest)]);
    };
    let (leader, count) = (analysis.label(overall.leader), contested.len());
    let [won, shared, lost] = analysis.tally(overall.leader);
    let best_rank = ranks.mean_ranks[overall.leader];
    let tied = overall.leader_duels().iter().map(|duel| duel.second);
    let tied: Vec<usize> = tied.filter(|&other| ranks.mean_ranks[other] == best_rank).collect();
    let headline = match won {
        _ if won == count => format!("{leader} won on all {count} {problem}s."),
        _ if overall.winner.is_some() => format!("{leader} won overall."),
        _ if !tied.is_empty() => {
            let others = named(tied.iter().map(|&other| analysis.label(other).to_owned()), " and ");
            format!("No clear winner; {leader} and {others} share the best mean rank.")
        }
        _ if won > lost => format!("{leader} leads: it won on {won} of {count} {problem}s."),
        _ => format!("No clear winner; {leader} has the best mean rank."),
    };
    let differ =
        if ranks.p_value < ALPHA { "differ by more than chance" } else { "could be chance" };
    // Friedman's p-value is too low for two algorithms, which the signed-rank test compares.
    let friedman = (ranks.mean_ranks.len() > 2)
        .then(|| format!(" The ranks {differ} (Friedman's test, {}).", p_value(ranks.p_value)));
    let distinct = analysis.observations;
    let mut sentences = vec![
        format!(
            "Testing each {problem} by itself, {leader} beat every other {algorithm} on {won} of the {count}, shared the lead on {shared}, and was beaten on {lost} (each at p < {ALPHA} after Holm's correction)."
        ),
        format!(
            "Its mean rank is {} among {} {algorithm}s.{}",
            rounded(best_rank, 3),
            ranks.mean_ranks.len(),
            friedman.unwrap_or_default()
        ),
        if analysis.unreachable_p_value().is_none() {
            format!(
                "Would the lead carry over to other {problem}s? Taking each as one observation, {}",
                lead(analysis, overall)
            )
        } else {
            format!(
                "Would the lead carry over to other {problem}s? With only {}, the signed-rank test across them cannot tell.",
                counted(distinct, problem)
            )
        },
    ];
    let mut losers = analysis.order();
    losers.retain(|&index| won < count && analysis.tally(index)[2] == count);
    if !losers.is_empty() {
        let labels = losers.iter().map(|&index| analysis.label(index).to_owned());
        sentences.insert(1, format!("Beaten on every {problem}: {}.", named(labels, " and ")));
    }
    if distinct < count {
        let note = format!("In the ranks, {problem}s that differ only in a limit count as one.");
        sentences.insert(1, note);
    }
    (headline, sentences)
}

/// How sure a contest's lead is.
fn lead(analysis: &Analysis<'_>, contest: &Contest) -> String {
    let (leader, duels) = (analysis.label(contest.leader), contest.leader_duels());
    let close: Vec<&Duel> = duels.iter().filter(|duel| !duel.is_decisive()).collect();
    if close.is_empty() {
        let highest = duels.iter().map(|duel| duel.corrected).fold(0.0, f64::max);
        let (rival, chance) =
            (analysis.label(duels[0].second), rounded(100.0 * duels[0].effect, 3));
        return format!(
            "{leader} is better than every other (at worst {} after Holm's correction), and beats the runner-up, {rival}, {chance}% of the time.",
            p_value(highest)
        );
    }
    let rival =
        |duel: &&Duel| format!("{} ({})", analysis.label(duel.second), p_value(duel.corrected));
    format!("{leader} cannot be told from {}.", named(close.iter().map(rival), " or "))
}

/// The first few rivals, and the count of the rest.
fn named(rivals: impl ExactSizeIterator<Item = String>, separator: &str) -> String {
    let rest = (rivals.len() > MOST_NAMED).then(|| format!("{} more", rivals.len() - MOST_NAMED));
    rivals.take(MOST_NAMED).chain(rest).collect::<Vec<_>>().join(separator)
}

fn p_value(value: f64) -> String {
    if value < 1e-15 { "p < 1e-15".into() } else { format!("p = {}", rounded(value, 2)) }
}

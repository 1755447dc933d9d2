//! Times the genetic_algorithm crate on OneMax. A fourth argument, `tuned`, makes it as cheap as
//! it can be: one-point crossover in place of uniform, and no hashing of chromosomes.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use genetic_algorithm::strategy::evolve::prelude::*;
use peers::time;

static EVALUATIONS: AtomicUsize = AtomicUsize::new(0);

#[derive(Clone, Debug)]
struct OneMax;

impl Fitness for OneMax {
    type Genotype = BinaryGenotype;

    fn calculate_for_chromosome(
        &mut self,
        chromosome: &FitnessChromosome<Self>,
        _genotype: &BinaryGenotype,
    ) -> Option<FitnessValue> {
        // One thread counts, so this needs no locked addition, which would slow the peer.
        EVALUATIONS.store(EVALUATIONS.load(Relaxed) + 1, Relaxed);
        let ones: u32 = chromosome.genes.iter().map(|&gene| u32::from(gene)).sum();
        Some(ones as FitnessValue)
    }
}

fn main() {
    let tuned = std::env::args().nth(4).is_some_and(|setting| setting == "tuned");
    let crossover: CrossoverWrapper<BinaryGenotype> = if tuned {
        CrossoverSinglePoint::new(1.0, 1.0).into()
    } else {
        CrossoverUniform::new(1.0, 1.0).into()
    };
    time(|bits, population, generations| {
        let genotype = BinaryGenotype::builder().with_genes_size(bits).with_genes_hashing(!tuned);
        Evolve::builder()
            .with_genotype(genotype.build().expect("there are bits"))
            .with_select(SelectTournament::new(0.5, 0.02, 2))
            .with_crossover(crossover)
            .with_mutate(MutateSingleGene::new(0.2))
            .with_fitness(OneMax)
            .with_target_population_size(population)
            .with_max_generations(generations)
            .with_rng_seed_from_u64(1)
            .call()
            .expect("the options are valid");
        EVALUATIONS.load(Relaxed)
    });
}

//! Favouring the mutators that reach rare rules.

use std::collections::BTreeMap;

use fastrand::Rng;

/// The weight that every mutator keeps, against 1 for each rule that it alone reaches.
const FLOOR: f64 = 0.3;

/// Which rules each mutator reached in a sample of cases.
pub struct Pilot {
    tries: Vec<u32>,
    /// For each rule, the hits of each mutator.
    hits: BTreeMap<&'static str, BTreeMap<usize, u32>>,
}

/// The running sums of the mutators' weights.
pub struct Weights(Vec<f64>);

impl Pilot {
    pub fn new(mutators: usize) -> Self {
        Self {
            tries: vec![0; mutators],
            hits: BTreeMap::new(),
        }
    }

    pub fn note(&mut self, mutator: usize, rule: Option<&'static str>) {
        self.tries[mutator] += 1;
        if let Some(rule) = rule {
            *self
                .hits
                .entry(rule)
                .or_default()
                .entry(mutator)
                .or_default() += 1;
        }
    }

    /// Each rule is worth the same, shared among the mutators by how often a try of theirs reaches it. A mutator that
    /// seldom found a place to apply is offered more.
    pub fn weights(&self) -> Weights {
        let mut weights: Vec<_> = self
            .tries
            .iter()
            .map(|&tries| FLOOR + 1.0 / f64::from(1 + tries))
            .collect();
        for hits in self.hits.values() {
            let rate = |(&mutator, &count): (&usize, &u32)| {
                f64::from(count) / f64::from(self.tries[mutator])
            };
            let total: f64 = hits.iter().map(rate).sum();
            for hit in hits {
                weights[*hit.0] += rate(hit) / total;
            }
        }
        let sums = weights.into_iter().scan(0.0, |sum, weight| {
            *sum += weight;
            Some(*sum)
        });
        Weights(sums.collect())
    }
}

impl Weights {
    pub fn choose(&self, rng: &mut Rng) -> Option<usize> {
        let point = rng.f64() * self.0.last()?;
        Some(self.0.partition_point(|&sum| sum < point))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_only_way_to_a_rule_is_taken_more_often_than_one_of_many() {
        let mut pilot = Pilot::new(5);
        for _ in 0..100 {
            (0..4).for_each(|mutator| pilot.note(mutator, Some("common")));
            pilot.note(4, None);
        }
        pilot.note(4, Some("rare"));
        let (weights, mut rng, mut chosen) = (pilot.weights(), Rng::with_seed(1), [0; 5]);
        for _ in 0..10_000 {
            chosen[weights.choose(&mut rng).unwrap()] += 1;
        }
        assert!(
            chosen[..4]
                .iter()
                .all(|&count| count > 1000 && 2 * count < chosen[4]),
            "{chosen:?}"
        );
    }
}

//! Making an input simpler by simplifying the choices from which it was generated.

/// How many candidates are tried at most. One may cost the start of a JVM.
const BUDGET: usize = 200;

/// The simplest choices that it finds for which `is_interesting` holds: the fewest, with the most zeros.
pub fn shrink_choices<E>(
    mut best: Vec<u8>,
    mut is_interesting: impl FnMut(&[u8]) -> Result<bool, E>,
) -> Result<Vec<u8>, E> {
    let mut tried = 0;
    let mut run = best.len() / 2;
    while run > 0 && tried < BUDGET {
        let mut end = best.len();
        while end > 0 && tried < BUDGET {
            let start = end.saturating_sub(run);
            let mut candidate = best.clone();
            if end == best.len() {
                candidate.truncate(start);
            } else {
                candidate[start..end].fill(0);
            }
            if candidate != best {
                tried += 1;
                if is_interesting(&candidate)? {
                    best = candidate;
                }
            }
            end = start;
        }
        run /= 2;
    }
    Ok(best)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_choice_that_matters_is_left() {
        let has_five = |choices: &[u8]| Ok::<_, ()>(choices.contains(&5));
        let shrunk = shrink_choices((1..=200).collect(), has_five);
        assert_eq!(shrunk, Ok(vec![0, 0, 0, 0, 5]));
    }
}

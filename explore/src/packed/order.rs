//! Orders the variables of a wide state so that few steps touch both of its halves.

/// About how many operations the ordering may take.
const EFFORT: usize = 1 << 19;

/// An order of `count` items in which the members of each of `cliques` lie close together.
///
/// Each round pulls every item toward the centres of its cliques. That is power iteration toward
/// the Fiedler vector, the usual relaxation of a smallest balanced cut.
pub(super) fn by_affinity(count: usize, cliques: &[Vec<usize>]) -> Vec<usize> {
    let cliques: Vec<&Vec<usize>> = cliques.iter().filter(|clique| clique.len() > 1).collect();
    let mut degrees = vec![0.0; count];
    cliques.iter().copied().flatten().for_each(|&item| degrees[item] += 1.0);
    let memberships: f64 = degrees.iter().sum();
    let mut places: Vec<f64> = (0..count).map(|item| item as f64).collect();
    let mut pulls = vec![0.0; count];
    for _ in 0..(EFFORT / (count + memberships as usize + 1)).clamp(10, 500) {
        pulls.fill(0.0);
        for &clique in &cliques {
            let centre = clique.iter().map(|&item| places[item]).sum::<f64>() / clique.len() as f64;
            clique.iter().for_each(|&item| pulls[item] += centre);
        }
        let mean = pulls.iter().sum::<f64>() / memberships.max(1.0);
        for (place, (pull, &degree)) in places.iter_mut().zip(pulls.iter().zip(&degrees)) {
            *place = if degree > 0.0 { pull / degree - mean } else { 0.0 };
        }
        let furthest = places.iter().fold(f64::MIN_POSITIVE, |most, place| most.max(place.abs()));
        places.iter_mut().for_each(|place| *place /= furthest);
    }
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by(|&left, &right| places[left].total_cmp(&places[right]));
    order
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_neighbours_in_a_chain_end_up_side_by_side() {
        let chain = [0, 5, 2, 7, 1, 6, 3, 4];
        let links: Vec<Vec<usize>> = chain.windows(2).map(<[usize]>::to_vec).collect();
        let order = super::by_affinity(chain.len(), &links);
        assert!(order == chain || order.iter().rev().eq(&chain), "{order:?}");
    }
}

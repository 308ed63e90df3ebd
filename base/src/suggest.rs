//! Guessing what a misspelt name was meant to be.

/// The candidate closest to `name`, if one is close enough to be a slip.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // A distance costs the product of two lengths.
    const LONGEST: usize = 200;
    let (wanted, length) = (name.to_lowercase(), name.chars().count());
    let slips = length.div_ceil(3);
    candidates
        .into_iter()
        .filter(|candidate| {
            length <= LONGEST && candidate.chars().count().abs_diff(length) <= slips
        })
        .map(|candidate| (strsim::osa_distance(&wanted, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= slips)
        .min()
        .map(|(_, candidate)| candidate)
}

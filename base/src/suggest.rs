//! Guessing what a misspelt name was meant to be.

/// The candidate closest to `name`, if one is close enough to be a slip.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let wanted = name.to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| (strsim::osa_distance(&wanted, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= name.chars().count().div_ceil(3))
        .min()
        .map(|(_, candidate)| candidate)
}

//! CADP's notation for networks: `.aut` files under synchronisation vectors, hiding, cutting and renaming.

mod flatten;
mod syntax;
#[cfg(test)]
mod tests;
mod write;

pub use flatten::{parse, read};
pub use write::save;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, unreachable_pub)]
    grammar,
    "/exp/grammar.rs"
);

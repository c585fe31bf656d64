//! Counting instances by state without a map.

use std::collections::BTreeMap;

use strum::VariantArray;

use crate::State;

/// The index is `State as usize`.
pub(crate) type Counts = [usize; State::VARIANTS.len()];

pub(crate) fn by_state(counts: Counts) -> BTreeMap<State, usize> {
    State::VARIANTS.iter().copied().zip(counts).filter(|&(_, count)| count > 0).collect()
}

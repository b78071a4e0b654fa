//! Rewrites that make a graph cheaper to run, in any engine, and keep what it computes.

mod batch_norm;
mod identities;
#[cfg(test)]
mod testing;
mod transpositions;
mod unused;

#[cfg(feature = "predict")]
pub(crate) use self::unused::remove as remove_unused;
use crate::loan::Loans;
use crate::proto::Graph;

pub(crate) fn optimize(graph: &mut Graph, loans: &mut Loans) {
    transpositions::cancel(graph);
    unused::remove(graph);
    identities::remove(graph);
    batch_norm::fold(graph, loans);
    unused::remove(graph);
}

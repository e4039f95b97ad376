//! Keeps the precompiled headers that builds have missed, until someone makes them.

use std::sync::Mutex;

use judge_base::sync::lock;

use super::HeaderRecipe;

/// How many headers may be wished for at once. A cache holds only a few.
const MAX_WISHES: usize = 4;
/// A header costs about as much as four builds save. It is made at once if this many wait for it.
const ENOUGH_QUEUED_BUILDS: usize = 8;
/// It is also made at once after this many builds have missed it. A worker of a cluster has a short
/// queue, and no end at which its wishes could be met.
const ENOUGH_MISSES: usize = 16;

/// The headers that builds have missed. Several builders may share them.
#[derive(Default)]
pub struct HeaderWishes(Mutex<Vec<Wish>>);

struct Wish {
    recipe: HeaderRecipe,
    misses: usize,
    /// Whether a thread of this process has taken it on.
    is_taken: bool,
}

impl HeaderWishes {
    /// Counts a build that has missed a header.
    pub(super) fn add(&self, recipe: HeaderRecipe) {
        let mut wishes = lock(&self.0);
        if let Some(wish) = wishes.iter_mut().find(|wish| wish.recipe.key == recipe.key) {
            wish.misses += 1;
            return;
        }
        // The wish that was missed least gives way, so that old ones do not block a worker's list.
        if wishes.len() == MAX_WISHES {
            wishes.sort_by_key(|wish| wish.misses);
            wishes.remove(0);
        }
        wishes.push(Wish {
            recipe,
            misses: 1,
            is_taken: false,
        });
    }

    /// Takes on a header that is worth making before the command ends. `queued_builds` is the
    /// number of programs in the queue that start with `bits/stdc++.h`.
    pub(crate) fn take_urgent(&self, queued_builds: usize) -> Option<HeaderRecipe> {
        let is_urgent = |wish: &Wish| {
            wish.misses >= ENOUGH_MISSES
                || (queued_builds >= ENOUGH_QUEUED_BUILDS && wish.recipe.is_standard())
        };
        let mut wishes = lock(&self.0);
        let open = wishes.iter_mut().filter(|wish| !wish.is_taken);
        let wish = open
            .filter(|wish| is_urgent(wish))
            .max_by_key(|wish| wish.misses)?;
        wish.is_taken = true;
        Some(wish.recipe.clone())
    }

    /// Forgets a wish that has been met.
    pub(crate) fn remove(&self, recipe: &HeaderRecipe) {
        lock(&self.0).retain(|wish| wish.recipe.key != recipe.key);
    }

    /// Removes all wishes, and returns their recipes.
    pub fn take_all(&self) -> Vec<HeaderRecipe> {
        lock(&self.0).drain(..).map(|wish| wish.recipe).collect()
    }
}

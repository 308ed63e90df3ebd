//! Numbered items, each in at most one of many numbered lists.

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Link {
    ring: u32,
    next: u32,
    previous: u32,
}

/// Circular, doubly linked lists. Every operation takes constant time.
#[derive(Default)]
pub(super) struct Rings {
    links: Vec<Link>,
    first: Vec<u32>,
}

impl Rings {
    /// The list that `item` is in.
    pub(super) fn ring(&self, item: u32) -> Option<u32> {
        self.links.get(item as usize).map(|link| link.ring).filter(|&ring| ring != NONE)
    }

    pub(super) fn first(&self, ring: u32) -> Option<u32> {
        self.first.get(ring as usize).copied().filter(|&item| item != NONE)
    }

    pub(super) fn items(&self, ring: u32) -> impl Iterator<Item = u32> {
        let first = self.first(ring);
        std::iter::successors(first, move |&item| {
            Some(self.links[item as usize].next).filter(|&next| Some(next) != first)
        })
    }

    /// Moves `item` to the end of `ring`, from wherever it is.
    pub(super) fn append(&mut self, ring: u32, item: u32) {
        self.remove(item);
        if self.links.len() <= item as usize {
            self.links.resize(item as usize + 1, Link { ring: NONE, next: NONE, previous: NONE });
        }
        if self.first.len() <= ring as usize {
            self.first.resize(ring as usize + 1, NONE);
        }
        let (next, previous) = match self.first(ring) {
            Some(first) => (first, self.links[first as usize].previous),
            None => (item, item),
        };
        self.first[ring as usize] = next;
        self.links[item as usize] = Link { ring, next, previous };
        self.links[next as usize].previous = item;
        self.links[previous as usize].next = item;
    }

    pub(super) fn remove(&mut self, item: u32) {
        let Some(ring) = self.ring(item) else { return };
        let Link { next, previous, .. } = self.links[item as usize];
        self.links[next as usize].previous = previous;
        self.links[previous as usize].next = next;
        self.links[item as usize].ring = NONE;
        if self.first[ring as usize] == item {
            self.first[ring as usize] = if next == item { NONE } else { next };
        }
    }
}

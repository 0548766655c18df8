//! Memory as part of a state's fingerprint.

use std::hash::Hash;

use itertools::Itertools;

use super::{Cell, Memory, Object, POINTER_GRAIN};
use crate::kernel::exec::Pointer;
use crate::kernel::exec::checkpoint::Description;

impl Memory<'_> {
    /// Writes all that a later step can tell of it, as long as the run does not look at addresses.
    pub fn describe(&self, text: &mut Description) {
        let live = self.live_objects().sorted_by_key(|id| (id.site, id.serial)).dedup().collect_vec();
        for &id in &live {
            text.object(id);
            self.objects[self.directory[id.site][id.serial as usize]].describe(text);
        }
        // A dangling pointer may equal one to an object that took its place.
        let known = text.objects();
        for &dead in known.iter().filter(|&&id| self.peek_size(id).is_none()) {
            (self.size_in_life(dead), known.iter().map(|&other| self.may_share_address(dead, other)).collect_vec())
                .hash(text);
        }
        if self.objects.iter().any(|object| object.shares_inputs) {
            self.copied_inputs.iter().map(|answer| format!("{answer:?}")).sorted().collect_vec().hash(text);
        }
    }
}

impl Object<'_> {
    fn describe(&self, text: &mut Description) {
        (self.size, self.background, self.initial_bytes.len(), self.later_pages.len()).hash(text);
        (self.shadow.iter().collect_vec(), self.runs.iter().collect_vec()).hash(text);
        self.shares_inputs.then(|| (self.id, self.origins.iter().collect_vec())).hash(text);
        let later = self.later_pages.iter().sorted_by_key(|page| page.0);
        for (start, page) in [(&0, &self.first_page)].into_iter().chain(later) {
            (start, page.cells.len()).hash(text);
            // Most cells of a page are as they began.
            for (index, &cell) in page.cells.iter().enumerate().filter(|&(_, &cell)| cell != self.background) {
                match cell {
                    Cell::Byte(byte) => (index as u16, 0u8, byte).hash(text),
                    Cell::Input => (index as u16, 1u8).hash(text),
                    Cell::PointerRest(byte) => (index as u16, 2u8, byte).hash(text),
                    Cell::PointerStart(byte) => {
                        (index as u16, 3u8, byte).hash(text);
                        let target = Pointer::unpack(u128::from(page.targets[index / POINTER_GRAIN]) << 64);
                        target.object.into_iter().for_each(|object| text.object(object));
                    }
                }
            }
            u16::MAX.hash(text);
        }
    }
}

//! Size classes and block attributes. Both are druntime's, so that capacities and alignments are too.

use crate::page::PAGE;

const SIZES: [u16; 14] = [16, 32, 48, 64, 96, 128, 176, 256, 368, 512, 816, 1024, 1360, 2048];
const GRANULE: usize = 16;
pub const LARGEST_SMALL: usize = PAGE / 2;

/// The size class for each number of granules.
static CLASSES: [u8; LARGEST_SMALL / GRANULE + 1] = {
    let mut classes = [0; LARGEST_SMALL / GRANULE + 1];
    let (mut granules, mut class) = (0, 0);
    while granules < classes.len() {
        if granules * GRANULE > SIZES[class] as usize {
            class += 1;
        }
        classes[granules] = class as u8;
        granules += 1;
    }
    classes
};

bitflags::bitflags! {
    /// `core.memory.GC.BlkAttr`, less `NO_MOVE`, which druntime does not keep either.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Attrs: u8 {
        const FINALIZE = 0x01;
        const NO_SCAN = 0x02;
        const APPENDABLE = 0x08;
        /// Kept only by large blocks.
        const NO_INTERIOR = 0x10;
        /// The block holds the `TypeInfo` of the struct to finalise.
        const STRUCTFINAL = 0x20;
    }
}

impl Attrs {
    pub fn from_d(bits: u32) -> Self {
        Self::from_bits_truncate(bits as u8)
    }

    /// Whether stale contents could be taken for pointers, or for an object to finalise.
    pub fn need_zeroing(self) -> bool {
        !self.contains(Self::NO_SCAN) || self.contains(Self::FINALIZE)
    }
}

/// What the blocks of a small page share: four bits of attributes above four bits of size class.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Kind(u8);

impl Kind {
    pub const COUNT: usize = 256;

    /// `size` is at most `LARGEST_SMALL`.
    #[inline]
    pub fn new(size: usize, attrs: Attrs) -> Self {
        let bits = attrs.bits();
        Self(CLASSES[size.div_ceil(GRANULE)] | (bits & 0x03) << 4 | (bits & 0x08) << 3 | (bits & 0x20) << 2)
    }

    pub fn all() -> impl Iterator<Item = Self> {
        (0..=u8::MAX).map(Self)
    }

    pub fn index(self) -> usize {
        self.0.into()
    }

    #[inline]
    pub fn size(self) -> usize {
        SIZES[usize::from(self.0 & 0x0f).min(SIZES.len() - 1)].into()
    }

    pub fn attrs(self) -> Attrs {
        Attrs::from_bits_retain(self.0 >> 4 & 0x03 | self.0 >> 3 & 0x08 | self.0 >> 2 & 0x20)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kind_has_the_least_size_that_fits_and_keeps_its_attributes() {
        for size in 1..=LARGEST_SMALL {
            let least = SIZES.into_iter().map(usize::from).find(|&class| class >= size);
            for attrs in (0..64).map(Attrs::from_d) {
                let kind = Kind::new(size, attrs);
                assert_eq!((Some(kind.size()), kind.attrs()), (least, attrs - Attrs::NO_INTERIOR));
            }
        }
    }
}

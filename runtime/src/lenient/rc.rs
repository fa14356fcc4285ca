//! The lenient `Rc`, and its `Weak`.

use super::Tagged;
use crate::pointers::counted::Vacated;
use crate::WithWeak;
use core::fmt;
use core::marker::PhantomData;
use core::mem::{self, ManuallyDrop};
use core::ops::Deref;
use core::panic::{RefUnwindSafe, UnwindSafe};
use core::ptr;

/// What the last owner and the last weak reference do. Each is called with the address of the slot's tag.
struct Endings {
    of_value: unsafe fn(*mut Tag),
    of_slot: unsafe fn(*mut Tag),
}

type Tag = &'static Endings;
type Typed<T> = crate::Rc<Tagged<Tag, T>>;

/// Like [`alloctune::Rc`](crate::Rc), with the drop check of std's. It has no `new_cyclic`.
#[repr(transparent)]
pub struct Rc<T> {
    share: Share,
    owns: PhantomData<T>,
}

/// Like [`alloctune::Weak`](crate::Weak), with the drop check of std's.
pub struct Weak<T> {
    hold: Hold,
    refers: PhantomData<*const T>,
}

/// A [`Typed`] pointer, seen as one to its tag. The counts lie just before either, but the slot's size is lost.
#[repr(transparent)]
struct Share(ManuallyDrop<crate::Rc<Tag>>);

/// The same for a weak reference.
struct Hold(ManuallyDrop<crate::Weak<Tag>>);

impl Drop for Share {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: the share is given up once. The tag was written for this slot's type.
        unsafe {
            if let Some(tag) = crate::Rc::give_up(&self.0) {
                ((*tag).of_value)(tag);
            }
        }
    }
}

impl Drop for Hold {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the last hold alone needs the slot's size. By then the value is gone, and its tag is still there.
        unsafe {
            if self.0.is_last_hold() {
                let tag = self.0.as_ptr() as *mut Tag;
                ((*tag).of_slot)(tag);
            } else {
                ManuallyDrop::drop(&mut self.0);
            }
        }
    }
}

impl<T> Rc<T> {
    const TAG: Tag = &Endings { of_value: Self::end_value, of_slot: Self::end_slot };

    /// # Safety
    /// The slot holds a `T`, whose last owner has given up its share.
    unsafe fn end_value(tag: *mut Tag) {
        let tagged = tag as *mut Tagged<Tag, T>;
        let _vacated = Vacated::<_, WithWeak>(tagged, PhantomData);
        // SAFETY: nobody else has the value. The owners' hold goes afterwards, even if this panics.
        unsafe { ptr::drop_in_place(ptr::addr_of_mut!((*tagged).value)) }
    }

    /// # Safety
    /// The slot was made for a `T`, and the caller gives up a hold on it.
    unsafe fn end_slot(tag: *mut Tag) {
        drop(Vacated::<Tagged<Tag, T>, WithWeak>(tag.cast(), PhantomData));
    }

    #[inline]
    fn from_typed(typed: Typed<T>) -> Self {
        // SAFETY: the share moves to a pointer that is only dropped through its tag.
        let untyped = unsafe { crate::Rc::from_raw(Typed::into_raw(typed).cast()) };
        Rc { share: Share(ManuallyDrop::new(untyped)), owns: PhantomData }
    }

    #[inline]
    fn into_typed(this: Self) -> Typed<T> {
        // SAFETY: both are transparent over the same pointer.
        unsafe { mem::transmute_copy(&ManuallyDrop::new(this)) }
    }

    #[inline]
    fn typed(this: &Self) -> &Typed<T> {
        // SAFETY: both are transparent over the same pointer.
        unsafe { &*(this as *const Self).cast() }
    }

    #[inline]
    fn typed_mut(this: &mut Self) -> &mut Typed<T> {
        // SAFETY: both are transparent over the same pointer. The callers put in only clones, which have the same tag.
        unsafe { &mut *(this as *mut Self).cast() }
    }

    /// Moves `value` into a slot, with one owner.
    #[inline]
    pub fn new(value: T) -> Self {
        Self::from_typed(Typed::new(Tagged { tag: Self::TAG, value }))
    }

    /// Moves the value out if this is its only owner, and otherwise gives the pointer back.
    #[inline]
    pub fn try_unwrap(this: Self) -> Result<T, Self> {
        Typed::try_unwrap(Self::into_typed(this)).map(|tagged| tagged.value).map_err(Self::from_typed)
    }

    /// Gives up this owner's share, and moves the value out if it was the last.
    #[inline]
    pub fn into_inner(this: Self) -> Option<T> {
        Self::try_unwrap(this).ok()
    }

    /// Moves the value out if this is its only owner, and otherwise clones it.
    #[inline]
    pub fn unwrap_or_clone(this: Self) -> T
    where
        T: Clone,
    {
        Typed::unwrap_or_clone(Self::into_typed(this)).value
    }

    /// Lends the value mutably if nothing else points to it.
    #[inline]
    pub fn get_mut(this: &mut Self) -> Option<&mut T> {
        Typed::get_mut(Self::typed_mut(this)).map(|tagged| &mut tagged.value)
    }

    /// Lends the value mutably, after cloning it if it is shared. Weak references are left behind.
    #[inline]
    pub fn make_mut(this: &mut Self) -> &mut T
    where
        T: Clone,
    {
        &mut Typed::make_mut(Self::typed_mut(this)).value
    }

    /// Whether both point to the same slot.
    #[inline]
    pub fn ptr_eq(this: &Self, other: &Self) -> bool {
        crate::Rc::ptr_eq(&this.share.0, &other.share.0)
    }

    /// The number of owners.
    #[inline]
    pub fn strong_count(this: &Self) -> usize {
        crate::Rc::strong_count(&this.share.0)
    }

    /// The number of weak references.
    #[inline]
    pub fn weak_count(this: &Self) -> usize {
        crate::Rc::weak_count(&this.share.0)
    }

    /// Makes a weak reference to the value.
    #[inline]
    pub fn downgrade(this: &Self) -> Weak<T> {
        Weak::holding(crate::Rc::downgrade(&this.share.0))
    }
}

impl<T> Deref for Rc<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &Self::typed(self).value
    }
}

impl<T> Clone for Rc<T> {
    #[inline]
    fn clone(&self) -> Self {
        Rc { share: Share(self.share.0.clone()), owns: PhantomData }
    }
}

stands_for_value!(Rc);
compare_as_counted!([T] Rc<T>);

impl<T: RefUnwindSafe> UnwindSafe for Rc<T> {}

impl<T> Weak<T> {
    /// A reference that never upgrades. It allocates nothing.
    #[inline]
    #[must_use]
    pub const fn new() -> Self {
        Weak::holding(crate::Weak::new())
    }

    #[inline]
    const fn holding(untyped: crate::Weak<Tag>) -> Self {
        Weak { hold: Hold(ManuallyDrop::new(untyped)), refers: PhantomData }
    }

    /// Becomes an owner, unless the value is gone.
    #[inline]
    pub fn upgrade(&self) -> Option<Rc<T>> {
        self.hold.0.upgrade().map(|untyped| Rc { share: Share(ManuallyDrop::new(untyped)), owns: PhantomData })
    }

    /// The number of owners.
    pub fn strong_count(&self) -> usize {
        self.hold.0.strong_count()
    }

    /// The number of weak references, or zero once the value is gone.
    pub fn weak_count(&self) -> usize {
        self.hold.0.weak_count()
    }

    /// Whether both refer to the same slot, or both to none.
    pub fn ptr_eq(&self, other: &Self) -> bool {
        self.hold.0.ptr_eq(&other.hold.0)
    }
}

impl<T> Clone for Weak<T> {
    #[inline]
    fn clone(&self) -> Self {
        Weak::holding(crate::Weak::clone(&self.hold.0))
    }
}

impl<T> Default for Weak<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> fmt::Debug for Weak<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.hold.0.deref().fmt(f)
    }
}

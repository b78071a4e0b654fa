//! The three array types, and the ways into and out of `ndarray`.

mod axes;
mod cast;
mod flat;
mod from_layout;
mod storage;

use std::marker::PhantomData;

use ndarray::{ArrayBase, ArrayD, ArrayViewD, ArrayViewMutD, Data, DataMut, Dimension, Order};

use crate::element::{Convert, Family};
use crate::layout::Layout;
use crate::slice::Buffer;
use crate::{Code, DType, Element, Error, Result, Scalar, map_typed, match_typed, typed};

/// An array of any rank and layout that owns its values, and whose element type is a run-time value.
///
/// Operations that only read are on [`ArrayView`], which [`Array::view`] lends for free. `==`
/// compares types, shapes and values as `ndarray` does; [`compare`](crate::compare) is more flexible.
#[derive(Clone, Debug, PartialEq)]
pub struct Array(#[doc(hidden)] pub typed!(ArrayD));

/// A borrowed [`Array`], or part of one.
///
/// Functions that take `impl Into<ArrayView>` also accept a reference to any `ndarray` array or view.
#[derive(Clone, Debug, PartialEq)]
pub struct ArrayView<'a>(#[doc(hidden)] pub typed!(ArrayViewD<'a>));

/// A mutably borrowed [`Array`], or part of one.
#[derive(Debug)]
pub struct ArrayViewMut<'a>(#[doc(hidden)] pub typed!(ArrayViewMutD<'a>));

struct Owned;
struct Views<'a>(PhantomData<&'a ()>);
struct ViewsMut<'a>(PhantomData<&'a ()>);

impl Family for Owned {
    type Of<T: Element> = ArrayD<T>;
}

impl<'a> Family for Views<'a> {
    type Of<T: Element> = ArrayViewD<'a, T>;
}

impl<'a> Family for ViewsMut<'a> {
    type Of<T: Element> = ArrayViewMutD<'a, T>;
}

macro_rules! accessors {
    ($($array:ty),*) => {$(
        impl $array {
            /// The element type.
            pub fn dtype(&self) -> DType {
                self.0.dtype()
            }

            /// The length of each axis. A scalar has none.
            pub fn shape(&self) -> &[usize] {
                match_typed!(&self.0, array => array.shape())
            }

            /// The step, in elements, along each axis.
            pub fn strides(&self) -> &[isize] {
                match_typed!(&self.0, array => array.strides())
            }

            /// The number of axes.
            pub fn rank(&self) -> usize {
                self.shape().len()
            }

            /// The number of elements.
            pub fn len(&self) -> usize {
                self.shape().iter().product()
            }

            /// Whether some axis has length 0.
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }

            /// The element at `index`, or `None` if there is no such place.
            pub fn get(&self, index: &[usize]) -> Option<Scalar> {
                match_typed!(&self.0, array => array.get(index).map(|value| value.to_scalar()))
            }

            /// Borrows the whole array.
            pub fn view(&self) -> ArrayView<'_> {
                ArrayView(map_typed!(&self.0, array => array.view()))
            }
        }

        impl<'b> From<&'b $array> for ArrayView<'b> {
            fn from(array: &'b $array) -> Self {
                array.view()
            }
        }
    )*};
}

accessors!(Array, ArrayView<'_>, ArrayViewMut<'_>);

impl Array {
    /// A packed array of zeros.
    ///
    /// # Errors
    ///
    /// If the memory cannot be had.
    pub fn zeros(dtype: DType, shape: &[usize], order: Order) -> Result<Self> {
        let layout = Layout::packed(shape, order)?;
        layout.array(Buffer::zeros(dtype, layout.len())?)
    }

    /// Borrows the whole array for changing.
    pub fn view_mut(&mut self) -> ArrayViewMut<'_> {
        ArrayViewMut(map_typed!(&mut self.0, array => array.view_mut()))
    }

    /// The array as an `ndarray` view.
    ///
    /// # Errors
    ///
    /// If the elements are not `T`. [`Array::into_cast`] converts them.
    pub fn typed<T: Element>(&self) -> Result<ArrayViewD<'_, T>> {
        self.view().typed()
    }

    /// The array as a mutable `ndarray` view.
    ///
    /// # Errors
    ///
    /// If the elements are not `T`.
    pub fn typed_mut<T: Element>(&mut self) -> Result<ArrayViewMutD<'_, T>> {
        self.view_mut().into_typed()
    }

    /// Gives up the `ndarray` array inside.
    ///
    /// # Errors
    ///
    /// If the elements are not `T`.
    pub fn into_typed<T: Element>(self) -> Result<ArrayD<T>> {
        let dtype = self.dtype();
        T::recover::<Owned>(self.0).ok_or_else(|| wrong_type::<T>(dtype))
    }
}

impl<'a> ArrayView<'a> {
    /// The `ndarray` view inside.
    ///
    /// # Errors
    ///
    /// If the elements are not `T`. [`ArrayView::cast`] converts them.
    pub fn typed<T: Element>(&self) -> Result<ArrayViewD<'a, T>> {
        T::recover::<Views<'a>>(self.0.clone()).ok_or_else(|| wrong_type::<T>(self.dtype()))
    }

    /// The elements in logical order, the last index changing fastest.
    ///
    /// This costs a call per element; for speed, use [`ArrayView::typed`].
    pub fn scalars(&self) -> impl Iterator<Item = Scalar> + use<'a> {
        fn boxed<T: Element>(view: ArrayViewD<'_, T>) -> Box<dyn Iterator<Item = Scalar> + '_> {
            Box::new(view.into_iter().map(|value| value.to_scalar()))
        }
        match_typed!(self.0.clone(), view => boxed(view))
    }
}

impl<'a> ArrayViewMut<'a> {
    /// Borrows this view again, for a shorter time.
    pub fn view_mut(&mut self) -> ArrayViewMut<'_> {
        ArrayViewMut(map_typed!(&mut self.0, array => array.view_mut()))
    }

    /// The `ndarray` view inside.
    ///
    /// # Errors
    ///
    /// If the elements are not `T`.
    pub fn into_typed<T: Element>(self) -> Result<ArrayViewMutD<'a, T>> {
        let dtype = self.dtype();
        T::recover::<ViewsMut<'a>>(self.0).ok_or_else(|| wrong_type::<T>(dtype))
    }
}

fn wrong_type<T: Element>(dtype: DType) -> Error {
    Error::new(Code::Argument, format!("the array holds {dtype}, not {}; cast it first", T::DTYPE))
}

impl<T: Element, D: Dimension> From<ndarray::Array<T, D>> for Array {
    fn from(array: ndarray::Array<T, D>) -> Self {
        Self(T::erase::<Owned>(array.into_dyn()))
    }
}

/// Fails if the element type or the rank differs.
impl<T: Element, D: Dimension> TryFrom<Array> for ndarray::Array<T, D> {
    type Error = Error;

    fn try_from(array: Array) -> Result<Self> {
        let message = format!(
            "the shape {:?} does not have rank {}",
            array.shape(),
            D::NDIM.unwrap_or_default()
        );
        array.into_typed()?.into_dimensionality().map_err(|_| Error::new(Code::Argument, message))
    }
}

impl<'a, T: Element, D: Dimension> From<ndarray::ArrayView<'a, T, D>> for ArrayView<'a> {
    fn from(view: ndarray::ArrayView<'a, T, D>) -> Self {
        Self(T::erase::<Views<'a>>(view.into_dyn()))
    }
}

impl<'a, S: Data<Elem: Element>, D: Dimension> From<&'a ArrayBase<S, D>> for ArrayView<'a> {
    fn from(array: &'a ArrayBase<S, D>) -> Self {
        array.view().into()
    }
}

impl<'a, T: Element, D: Dimension> From<ndarray::ArrayViewMut<'a, T, D>> for ArrayViewMut<'a> {
    fn from(view: ndarray::ArrayViewMut<'a, T, D>) -> Self {
        Self(T::erase::<ViewsMut<'a>>(view.into_dyn()))
    }
}

impl<'a, S: DataMut<Elem: Element>, D: Dimension> From<&'a mut ArrayBase<S, D>>
    for ArrayViewMut<'a>
{
    fn from(array: &'a mut ArrayBase<S, D>) -> Self {
        array.view_mut().into()
    }
}

impl<'a> From<&'a mut Array> for ArrayViewMut<'a> {
    fn from(array: &'a mut Array) -> Self {
        array.view_mut()
    }
}

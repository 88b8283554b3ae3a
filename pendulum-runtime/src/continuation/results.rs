//! The public results of a continuation, in the model's own float.

/// Defines a study's builder `Continuation`, and its results `Branch` and `Diagram`.
///
/// The study can `run`, and there are `Point::new` and `Bifurcation::all` for its solutions.
macro_rules! branch_and_diagram {
    (
        $study:ty => $solution:ty;
        $(#[$builder:meta])* Continuation; $(#[$branch:meta])* Branch;
        $(#[$diagram:meta])* Diagram; $(#[$table:meta])* table;
    ) => {
        $(#[$builder])*
        #[must_use = "nothing is computed until `run`"]
        pub struct Continuation<R, const N: usize, Output = Branch<R, N>> {
            pub(crate) study: $study,
            output: core::marker::PhantomData<(R, Output)>,
        }

        crate::settings::debug_summary!([R, const N: usize, Output] Continuation<R, N, Output>);

        impl<R, const N: usize, Output> Continuation<R, N, Output> {
            pub(crate) fn of(study: $study) -> Self {
                Self { study, output: core::marker::PhantomData }
            }
        }

        $(#[$branch])*
        #[derive(Clone, Debug)]
        pub struct Branch<R, const N: usize> {
            pub(crate) path: Path<$solution>,
            points: Vec<Point<R, N>>,
            bifurcations: Vec<Bifurcation<R, N>>,
        }

        impl<R: Real, const N: usize> Branch<R, N> {
            fn new(path: Path<$solution>) -> Self {
                let points = path.solutions.iter().map(Point::new).collect();
                Self { points, bifurcations: Bifurcation::all(&path), path }
            }

            /// The points in order along the branch, the bifurcations among them.
            pub fn points(&self) -> &[Point<R, N>] {
                &self.points
            }

            /// The bifurcations, in order along the branch.
            pub fn bifurcations(&self) -> &[Bifurcation<R, N>] {
                &self.bifurcations
            }

            /// Whether the branch came back to its start, perhaps after whole turns of some links.
            pub fn is_closed(&self) -> bool {
                self.path.is_closed()
            }

            $(#[$table])*
            pub fn table(&self) -> Table {
                crate::continuation::table(&self.paths())
            }

            pub(crate) fn paths(&self) -> [&Path<$solution>; 1] {
                [&self.path]
            }
        }

        $(#[$diagram])*
        #[derive(Clone, Debug)]
        pub struct Diagram<R, const N: usize> {
            branches: Vec<Branch<R, N>>,
            bifurcations: Vec<Bifurcation<R, N>>,
        }

        #[cfg(feature = "_evaluate")]
        #[doc(hidden)]
        impl Diagram<f64, 0> {
            /// The branch of each bifurcation, and its index there.
            pub fn places(&self) -> Vec<(usize, usize)> {
                crate::continuation::distinct(&self.paths())
            }
        }

        impl<R: Real, const N: usize> Diagram<R, N> {
            /// The branches, the one from the start first and each before those that split from it.
            pub fn branches(&self) -> &[Branch<R, N>] {
                &self.branches
            }

            /// The bifurcations of all branches, each once. Mirror images count as two.
            pub fn bifurcations(&self) -> &[Bifurcation<R, N>] {
                &self.bifurcations
            }

            /// The rows of each [`Branch::table`], with `branch` counting from 0.
            pub fn table(&self) -> Table {
                crate::continuation::table(&self.paths())
            }

            pub(crate) fn paths(&self) -> Vec<&Path<$solution>> {
                self.branches.iter().map(|branch| &branch.path).collect()
            }
        }

        impl<R: Real, const N: usize> Continuation<R, N> {
            /// Also follows the branches that split from this one, and from those, to a [`Diagram`].
            pub fn switch_branches(self) -> Continuation<R, N, Diagram<R, N>> {
                Continuation::of(self.study)
            }

            /// Follows the branch.
            ///
            /// # Errors
            ///
            /// If the parameter is unknown, a setting makes no sense, the model or the start does not
            /// suit the call, or the branch cannot be followed to its ends. The error holds the
            /// branch so far.
            pub fn run(self) -> crate::Outcome<Branch<R, N>> {
                let mut survey = self.study.run(false);
                crate::finished(Branch::new(survey.take_first()), survey.failure)
            }
        }

        impl<R: Real, const N: usize> Continuation<R, N, Diagram<R, N>> {
            /// Follows every branch.
            ///
            /// # Errors
            ///
            /// As for a single branch, or if there are too many. If one fails the others are still
            /// followed, and the error holds them all.
            pub fn run(self) -> crate::Outcome<Diagram<R, N>> {
                let mut survey = self.study.run(true);
                survey.paths.retain(|path| !path.solutions.is_empty());
                let places = crate::continuation::distinct(&survey.paths.iter().collect::<Vec<_>>());
                let branches: Vec<_> = survey.paths.into_iter().map(Branch::new).collect();
                let bifurcations = places.iter().map(|&(i, k)| branches[i].bifurcations[k].clone());
                let diagram = Diagram { bifurcations: bifurcations.collect(), branches };
                crate::finished(diagram, survey.failure)
            }
        }
    };
}
pub(crate) use branch_and_diagram;

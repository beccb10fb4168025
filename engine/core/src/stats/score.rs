//! The result of any test.

use serde::{Deserialize, Serialize};

use super::{Effect, LnP, Pattern, Split, Statistic, Test, ln_f_tail, ln_tail};

/// A test's statistic and p-value, with whatever else the test gives. The default shows nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Score {
    /// χ² for a case/control trait, and F for a quantitative one.
    pub statistic: f64,
    /// The statistic's degrees of freedom.
    pub df: u8,
    /// The residual degrees of freedom of an F test.
    pub residual_df: Option<u32>,
    /// The p-value.
    pub ln_p: LnP,
    /// Pearson's statistic, or the score statistic that generalises it, and the deviance.
    pub pearson_and_deviance: Option<[f64; 2]>,
    /// A coefficient and its standard error.
    pub effect: Option<Effect>,
    /// The best risk pattern.
    pub pattern: Option<Pattern>,
}

impl Score {
    /// A χ² test with its statistics multiplied by `factor`, and its standard error to match.
    pub(crate) fn scaled(self, factor: f64) -> Self {
        let Self { statistic, df, pearson_and_deviance: both, effect, .. } = self;
        let (statistic, effect) = (statistic * factor, effect.filter(|_| factor > 0.0));
        let pearson_and_deviance = both.map(|both| both.map(|one| one * factor));
        let effect = effect.map(|old| Effect { se: old.se / libm::sqrt(factor), ..old });
        Self { statistic, ln_p: ln_tail(statistic, df), pearson_and_deviance, effect, ..self }
    }

    /// The F test of a sum of squares against that of the residuals.
    #[doc(hidden)]
    pub fn from_squares(explained: f64, df: u8, residual: f64, residual_df: u32) -> Self {
        let testable = df > 0 && residual_df > 0 && explained > 0.0;
        let error_variance = residual / f64::from(residual_df);
        let statistic = if testable { explained / f64::from(df) / error_variance } else { 0.0 };
        let ln_p = ln_f_tail(statistic, df, residual_df);
        Self { statistic, df, residual_df: Some(residual_df), ln_p, ..Self::default() }
    }
}

impl From<Test> for Score {
    fn from(test: Test) -> Self {
        let Test { pearson, deviance, statistic, df } = test;
        let pearson_and_deviance = Some([pearson, deviance]);
        Self { statistic, df, ln_p: test.ln_p(), pearson_and_deviance, ..Self::default() }
    }
}

impl Split {
    /// Makes `score`, a test of this split, into the test of the best of a pair's splits.
    pub fn as_best(&self, score: Score, occupied_cells: usize, statistic: Statistic) -> Score {
        let ln_p = score.ln_p.corrected_for(Self::tried(occupied_cells, statistic));
        Score { ln_p, pattern: Some(self.pattern), ..score }
    }
}

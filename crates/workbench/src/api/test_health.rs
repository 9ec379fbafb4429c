//! The health of tests.

use crate::*;

operations! {
    test_trend(of: TrendOf, by: Option<String>) -> TestTrend;
}

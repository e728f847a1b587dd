//! Cases, engines, comparison, shrinking and campaigns.

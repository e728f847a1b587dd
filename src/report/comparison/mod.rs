//! Comparisons of two engines, and the summary of a campaign.

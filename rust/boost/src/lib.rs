//! Histogram gradient boosting and randomised forests.

//! Variables, domains and constraints, and what each constraint means.

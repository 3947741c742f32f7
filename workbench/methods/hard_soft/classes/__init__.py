"""`hard-soft` for classification: many doubtful (soft) labels and a few sure (hard) ones."""

mod accounts;
mod fair_queue;
mod scheduler;

mod accounts;
mod fair_queue;

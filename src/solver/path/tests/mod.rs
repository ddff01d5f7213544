mod methods;
mod router;

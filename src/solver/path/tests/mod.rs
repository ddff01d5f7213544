mod methods;
mod properties;
mod router;

mod with_rates;
mod without_rates;

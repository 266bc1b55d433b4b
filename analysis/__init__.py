"""What many scored comments add up to."""

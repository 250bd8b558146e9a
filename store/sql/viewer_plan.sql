SELECT digest FROM log_current;

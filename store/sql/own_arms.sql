SELECT arm FROM arms

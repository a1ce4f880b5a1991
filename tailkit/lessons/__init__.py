"""The mathematics of the Learn page: small, seeded sets, worked out for every position of each slider."""

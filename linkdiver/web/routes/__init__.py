"""The pages and the API: what each request is answered with."""

"""The strong bots and the review: their strength, the mistakes that they find, and their cost to other tables."""

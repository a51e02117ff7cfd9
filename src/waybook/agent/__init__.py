"""All that uses a language model: asking, its evaluation, facts from documents, and wikis."""

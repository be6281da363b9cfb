"""What the text of one program tells: tokens, spans, scopes, data flow, outline and metrics."""

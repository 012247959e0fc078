"""How bytes come from a file and reach one: opening, compression, encodings and permissions."""

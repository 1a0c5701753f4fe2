"""What memories say: claims, entities, the graph, and conflicts between them."""

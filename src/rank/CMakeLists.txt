farside_layer(rank USES models overlay)

farside_layer(check USES rank)

farside_layer(models USES platform)

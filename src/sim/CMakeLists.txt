farside_layer(sim USES abi trace)

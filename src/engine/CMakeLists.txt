find_library(BOOST_CONTEXT libboost_context.a REQUIRED)
farside_layer(engine USES event LIBRARIES ${BOOST_CONTEXT})
